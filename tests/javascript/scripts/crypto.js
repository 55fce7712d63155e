const crypto = require("crypto");
for (const name of ["md5", "sha1", "sha224", "SHA256", "sha384", "sha512", "sha512-256"]) {
  console.log(crypto.createHash(name).update("ab").update("63", "hex").digest("base64url"));
  console.log(crypto.createHmac(name, "k".repeat(100)).update("abc").digest("hex"));
}
const hash = crypto.createHash("sha256").update(Buffer.alloc(3_000_000, 1));
console.log(hash.copy().update("x").digest(), hash.digest("hex"), crypto.hash("md5", "a"));
console.log(crypto.pbkdf2Sync("secret", "salt", 50, 40, "sha256").toString("hex"));
console.log(
  crypto.randomBytes(70_000).length,
  /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab]/.test(crypto.randomUUID()),
);
console.log(
  new Set(Array.from({ length: 200 }, () => crypto.randomInt(3, 6))).size,
  crypto.getRandomValues(new Uint32Array(4)).some(Boolean),
);
console.log(crypto.timingSafeEqual(Buffer.from("ab"), Buffer.from("ac")));
crypto.subtle.digest("SHA-1", new TextEncoder().encode("a")).then(console.log);
