//! What comparing with native output cannot show of `crypto`, `hashlib` and `ssl`: limits, restarts
//! and refusals.

use serde_json::json;

use crate::support::{Home, Session};

#[test]
fn endless_key_derivation_is_stopped_and_keeps_the_variables() {
    let (python, node) = (Session::start("python"), Session::start("node"));
    python.out("import hashlib");
    let endless = "hashlib.pbkdf2_hmac('sha256', b'a', b'b', 2**31 - 1)";
    python.run_with(endless, json!({"timeout": 1})).verdict("TLE");
    assert_eq!(python.out("print(hashlib.__name__)"), "hashlib");
    node.out("const { scryptSync } = require('crypto')");
    let endless = "scryptSync('a', 'b', 8, { N: 16384, p: 8000 })";
    node.run_with(endless, json!({"timeout": 1})).verdict("TLE");
    assert_eq!(node.out("console.log(typeof scryptSync)"), "function");
}

#[test]
fn scrypt_gets_no_more_memory_than_its_cell() {
    let node = Session::start("node");
    let code = "require('crypto').scryptSync('a', 'b', 8, { N: 2 ** 31, maxmem: 2 ** 50 })";
    node.run(code).has("stderr", "out of memory").has("notice", "Memory was refused");
    let code = "import hashlib
try:
    hashlib.scrypt(b'a', salt=b'b', n=2**20, r=8, p=1, maxmem=2**31 - 1)
except MemoryError:
    print('refused')";
    let reply = node.speaking("python").run_with(code, json!({"max_memory_mb": 300}));
    assert_eq!(reply.text("stdout"), "refused\n");
}

#[test]
fn a_hash_and_a_cipher_go_on_after_a_restart() {
    let home = Home::new();
    let first = home.serve(&[]).session("node");
    first.out(
        "const { createCipheriv, createHmac } = require('crypto'), data = Buffer.alloc(20001, 7);
         const begin = () => [createHmac('blake2b512', 'k'), createCipheriv('aes-128-gcm', Buffer.alloc(16), 'iv')]
             .map((each) => (each.update(data), each));
         const end = ([hmac, cipher]) => hmac.update(cipher.update(data)).update(cipher.final())
             .update(cipher.getAuthTag()).digest('hex');
         const [begun, expected] = [begin(), end(begin())]",
    );
    first.server.close();
    assert_eq!(first.on(&home.serve(&[])).out("console.log(end(begun) === expected)"), "true");
}

#[test]
fn a_public_key_is_refused_by_name_even_if_a_package_catches_that() {
    let code = "try { require('crypto').createPublicKey('-----BEGIN PUBLIC KEY-----') } catch {}";
    Session::start("node").run(code).ok().has("notice", "only secret keys");
}

/// Stored sessions hold these states. If a new version of a crate changes one, convert the old.
#[test]
fn the_saved_states_of_digests_keep_their_layout() {
    let code = "import hashlib
from cellkeep import services
names = 'md5 md5-sha1 sha1 sha256 sha512 sha3-256 shake128 blake2b512 blake2s256 ripemd160 sm3'
states = [services.call('absorb', {'algorithm': n}, bytes(range(200))).header for n in names.split()]
print(hashlib.md5(repr(states).encode()).hexdigest())";
    assert_eq!(Session::start("python").out(code), "ae7f8ab97095156b77e07d688528af95");
}

#[test]
fn ssl_is_loaded_on_first_use_and_a_connection_says_that_there_is_no_network() {
    let code = "import sys
print({'ssl', '_ssl'} & set(sys.modules))
import asyncio, http.client, ssl, urllib.request
context = ssl.create_default_context()
for connect in (
    lambda: context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname='host.invalid'),
    lambda: http.client.HTTPSConnection('host.invalid').request('GET', '/'),
    lambda: urllib.request.urlopen('https://host.invalid', context=context),
    lambda: asyncio.run(asyncio.open_connection('host.invalid', 443, ssl=context)),
):
    try:
        connect()
    except OSError as error:
        print('The network is not available' in str(error))";
    assert_eq!(Session::start("python").out(code), "set()\nTrue\nTrue\nTrue\nTrue");
}
