const { subtle } = globalThis.crypto;

const bytes = (length, fill = "0123456789") => Buffer.alloc(length, fill);
const hex = (buffer) => Buffer.from(buffer).toString("hex");
const refused = (promise) => promise.then(console.log, (error) => console.log(error.name));

async function main() {
  const hmac = { name: "hmac", hash: "sha-384" };
  const signer = await subtle.importKey("raw", bytes(9), hmac, true, ["sign", "verify"]);
  const signature = await subtle.sign("HMAC", signer, bytes(5));
  console.log(signer, hex(signature), await subtle.exportKey("jwk", signer));
  for (const data of [bytes(5), bytes(6)])
    console.log(await subtle.verify("HMAC", structuredClone(signer), signature, data));
  console.log((await subtle.generateKey(hmac, false, ["sign"])).algorithm);

  const password = await subtle.importKey("raw", bytes(8), "PBKDF2", false, ["deriveKey"]);
  const stretch = { name: "PBKDF2", hash: "SHA-256", salt: bytes(4), iterations: 100 };
  for (const algorithm of [
    { name: "AES-CBC", iv: bytes(16) },
    { name: "AES-CTR", counter: bytes(16, 255), length: 5 },
    { name: "AES-GCM", iv: bytes(12), additionalData: bytes(3), tagLength: 96 },
  ]) {
    const wanted = { name: algorithm.name, length: 192 };
    const key = await subtle.deriveKey(stretch, password, wanted, true, ["encrypt", "decrypt"]);
    const sealed = await subtle.encrypt(algorithm, key, bytes(40));
    console.log(
      hex(sealed),
      bytes(40).equals(Buffer.from(await subtle.decrypt(algorithm, key, sealed))),
    );
    await refused(subtle.decrypt(algorithm, key, bytes(600)));
    await refused(subtle.encrypt(algorithm, signer, bytes(1)));
  }

  const seed = await subtle.importKey("raw", bytes(8), "HKDF", false, ["deriveBits"]);
  const expand = { name: "HKDF", hash: "SHA-1", salt: bytes(0), info: bytes(2) };
  const secret = await subtle.deriveBits(expand, seed, 256);
  const wrapper = await subtle.importKey("raw", secret, "AES-KW", false, ["wrapKey", "unwrapKey"]);
  const inner = await subtle.importKey("raw", bytes(32), "AES-GCM", true, ["encrypt"]);
  for (const format of ["raw", "jwk"]) {
    const wrapped = await subtle.wrapKey(format, inner, wrapper, "AES-KW");
    const again = await subtle.unwrapKey(format, wrapped, wrapper, "AES-KW", "AES-GCM", true, [
      "encrypt",
    ]);
    console.log(hex(wrapped), hex(await subtle.exportKey("raw", again)));
  }

  const jwk = await subtle.exportKey("jwk", inner);
  for (const change of [
    { alg: "A128GCM" },
    { kty: "RSA" },
    { use: "sig" },
    { ext: false },
    { k: "AA" },
  ])
    await refused(subtle.importKey("jwk", { ...jwk, ...change }, "AES-GCM", true, ["encrypt"]));
  await refused(subtle.importKey("raw", bytes(16), "AES-GCM", true, ["sign"]));
  await refused(subtle.exportKey("raw", wrapper));
  await refused(subtle.deriveBits(expand, seed, 12));
  await refused(subtle.digest("MD5", bytes(1)));
  await refused(subtle.digest("SHA-1", "text"));
}

main();
