const crypto = require("crypto");

const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
};
let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const bytes = (length) => Buffer.from(Array.from({ length }, () => below(256)));

/** Gives the output of each step, for input that is cut at random. */
function feed(cipher, input, isWhole) {
  const outputs = [];
  for (let at = 0; at < input.length || outputs.length === 0;) {
    const end = isWhole ? input.length : at + 1 + below(70);
    outputs.push(cipher.update(input.subarray(at, end)));
    at = end;
  }
  return [...outputs, cipher.final()];
}

for (const name of crypto.getCiphers()) {
  if (/aria|camellia|sm4|hmac/.test(name)) continue;
  const info = crypto.getCipherInfo(name);
  const isAuthenticated = /gcm|ccm|ocb|poly/i.test(name);
  const isWhole = /wrap|xts|ccm/i.test(name);
  const all = crypto.createHash("md5");
  for (const length of [16, 24, 64, /wrap$/i.test(name) ? 40 : 41, 200]) {
    const ivLength = /gcm|ccm|ocb/i.test(name) ? 7 + below(7) : (info.ivLength ?? 0);
    // An IV of all ones makes each counter carry.
    const iv = length === 64 ? Buffer.alloc(ivLength, 255) : bytes(ivLength);
    const setup = [name, bytes(info.keyLength), iv, { authTagLength: 4 + 4 * below(4) }];
    const [cipher, decipher] = [crypto.createCipheriv(...setup), crypto.createDecipheriv(...setup)];
    const [plain, associated] = [bytes(length), bytes(below(40))];
    for (const each of isAuthenticated ? [cipher, decipher] : [])
      each.setAAD(associated, { plaintextLength: length });
    const sealed = feed(cipher, plain, isWhole);
    if (isAuthenticated) decipher.setAuthTag(cipher.getAuthTag());
    const opened = feed(decipher, Buffer.concat(sealed), isWhole);
    if (!Buffer.concat(opened).equals(plain)) console.log("not the same again");
    // Wrapping with DES draws its own IV.
    const known = /des.*wrap/i.test(name) ? [] : sealed;
    for (const part of [...known, ...opened, isAuthenticated ? cipher.getAuthTag() : ""])
      all.update(part).update("|");
  }
  console.log(name, Object.values(info).join(" "), all.digest("hex").slice(0, 12));
}

const [key, iv] = [bytes(32), bytes(16)];
const large = Buffer.alloc((1 << 20) + 37, "more than one step of the host");
for (const name of ["aes-256-cbc", "aes-256-ctr", "aes-256-gcm", "chacha20-poly1305"]) {
  const cipher = crypto.createCipheriv(name, key, iv.subarray(/gcm|poly/.test(name) ? 4 : 0));
  const sealed = Buffer.concat(feed(cipher, large, true));
  console.log(crypto.hash("md5", sealed), attempt(cipher.getAuthTag.bind(cipher)));
}

for (const name of ["aes-256-gcm", "aes-256-ccm", "aes-256-ocb", "chacha20-poly1305"]) {
  const open = () => crypto.createDecipheriv(name, key, iv.subarray(4), { authTagLength: 16 });
  console.log(attempt(() => feed(open().setAuthTag(iv), key, true)));
  console.log(attempt(() => open().setAuthTag(key)));
}
for (const work of [
  () => feed(crypto.createDecipheriv("aes256", key, iv), key),
  () => feed(crypto.createDecipheriv("aes256", key, iv), key.subarray(1)),
  () => feed(crypto.createCipheriv("aes256", key, iv).setAutoPadding(false), key.subarray(1)),
  () => crypto.createCipheriv("aes256", iv, iv),
  () => crypto.createCipheriv("aes256", key, null),
  () => crypto.createCipheriv("aes-255", key, iv),
  () => crypto.createDecipheriv("aes256-wrap", key, iv.subarray(8)).update(key),
])
  console.log(attempt(work));

const cipher = crypto.createCipheriv("aes-256-ctr", crypto.createSecretKey(key), iv);
const texts = [..."añ€😀"].map((letter) => cipher.update(letter, "utf8", "base64"));
console.log(texts, cipher.final("base64"));
const decipher = crypto.createDecipheriv("aes256", key, iv).setEncoding("utf8");
crypto.createCipheriv("aes256", key, iv).end("streamed").pipe(decipher).on("data", console.log);
