const crypto = require("crypto");
const { isDeepStrictEqual, promisify, types } = require("util");

const attempt = (work) => {
  try {
    console.log(work());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};
const short = (bytes) => Buffer.from(bytes).toString("hex").slice(-16);
const data = Buffer.alloc(70_000, "a pattern of 23 letters");

for (const name of crypto.getHashes()) {
  const hash = crypto.createHash(name);
  const ends = [0, 1, 64, 128, 129, 16_384, 16_512, 40_000, data.length];
  const digests = ends.map((end, at) => hash.update(data.subarray(ends[at - 1], end)).copy());
  console.log(name, digests.map((each) => short(each.digest()).slice(-6)).join(" "));
  if (name.startsWith("shake")) continue;
  const hmac = crypto.createHmac(name, data.subarray(0, 137)).update(data);
  const derived = [
    crypto.pbkdf2Sync(data.subarray(0, 137), "salt", 3, 70, name),
    crypto.hkdfSync(name, "key", "salt", "info", 70),
  ];
  console.log(short(hmac.digest()), ...derived.map(short));
}

attempt(() => short(crypto.createHash("SHAKE-128", { outputLength: 2_000_000 }).digest()));
attempt(() => crypto.createHash("sha1", { outputLength: 3 }));
attempt(() => crypto.createHash("md4"));
attempt(() => crypto.createHash("nothing"));
attempt(() => crypto.createHash("md5").update("abc", "hex"));
attempt(() => crypto.createHash("md5").end("streamed").read());
attempt(() => crypto.scryptSync("password", "salt", 20, { N: 256, r: 3, p: 2 }));
for (const options of [{ N: 3 }, { N: 2 ** 20 }, { N: 2, cost: 2 }, { N: 2 ** 16, r: 1 }])
  attempt(() => crypto.scryptSync("a", "b", 4, options));
attempt(() => [1n, 2n, 561n, 2n ** 89n - 1n, 2n ** 67n - 1n].map((n) => crypto.checkPrimeSync(n)));
attempt(() => crypto.generatePrimeSync(64, { add: 12n, rem: 11n, bigint: true }) % 12n);

const [key, other] = ["6b6579", "6b6578"].map((hex) => crypto.createSecretKey(hex, "hex"));
console.log(key.type, key.symmetricKeySize, key.export(), key.export({ format: "jwk" }));
console.log(
  types.isKeyObject(key),
  key.equals(structuredClone(key)),
  isDeepStrictEqual(key, other),
);
console.log(crypto.generateKeySync("aes", { length: 192 }).symmetricKeySize);
attempt(() => crypto.createHmac("sha256", key).update("text").digest("base64"));
attempt(() => crypto.createPrivateKey("a plain secret"));
promisify(crypto.scrypt)("password", "salt", 8, { N: 16 }).then(console.log);
