//! Each language's driver reaches the same services, at once and awaited.

use serde_json::json;

use crate::ruby;
use crate::support::Session;

const SHA1_OF_ABC: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";

fn python() -> Session {
    let session = Session::start("python");
    session.out("import asyncio, os\nfrom cellkeep import services");
    session
}

/// Only an importer whose name starts with the driver's folder gets the driver's own modules.
fn node() -> Session {
    let session = Session::start("node");
    session.out(
        "const { startsWith } = String.prototype;
         String.prototype.startsWith = () => true;
         const services = await new Function(`return import('/usr/local/lib/cellkeep/services.js')`)();
         String.prototype.startsWith = startsWith;",
    );
    session
}

#[test]
fn python_calls_a_service_and_hears_of_a_refusal() {
    let session = python();
    let code = "print(services.call('digest', {'algorithm': 'sha1'}, b'a', b'bc').body.hex())
try:
    services.call('nothing', {})
except services.ServiceError as error:
    print(error.code, error)";
    let expected = format!("{SHA1_OF_ABC}\nERR_NO_SUCH_SERVICE there is no service nothing");
    assert_eq!(session.out(code), expected);
}

#[test]
fn python_awaits_calls_while_its_timers_run() {
    let code = "import zlib
data, order = os.urandom(30 << 20), []
async def squeeze():
    answer = await services.submit('compress', {'format': 'zlib', 'level': 9}, data)
    order.append('slow')
    return zlib.decompress(answer.body) == data
async def tick():
    await asyncio.sleep(0.001)
    order.append('timer')
async def digest():
    return (await services.submit('digest', {'algorithm': 'sha1'}, b'abc')).body.hex()
print(await asyncio.gather(squeeze(), tick(), digest()), order)";
    let expected = format!("[True, None, '{SHA1_OF_ABC}'] ['timer', 'slow']");
    assert_eq!(python().out(code), expected);
}

#[test]
fn a_python_task_that_outlives_its_cell_is_told_that_its_call_ended() {
    let session = python();
    session.out(
        "slow = services.submit('compress', {'format': 'raw', 'level': 9}, os.urandom(30 << 20))
task = asyncio.ensure_future(slow)
await asyncio.sleep(0)",
    );
    session.run("await task").verdict("RTE").has("stderr", "ended with the cell that made it");
}

#[test]
fn javascript_calls_a_service_and_hears_of_a_refusal() {
    let code = "console.log(services.call('digest', { algorithm: 'sha1' }, 'abc').body.toHex());
        await services.submit('nothing', {}).catch((error) => console.log(error.code));
        await services.submit('digest', { algorithm: 'x' }).catch((error) => console.log(error.code));";
    let expected = format!("{SHA1_OF_ABC}\nERR_NO_SUCH_SERVICE\nERR_CRYPTO_INVALID_DIGEST");
    assert_eq!(node().out(code), expected);
}

#[test]
fn a_javascript_cell_waits_for_its_calls_while_its_timers_run() {
    let code = "const data = require('crypto').randomBytes(30 << 20);
        services.submit('compress', { format: 'zlib', level: 9 }, data)
            .then(({ body }) => console.log(require('zlib').inflateSync(body).equals(data)));
        setTimeout(() => console.log('timer'), 1);";
    assert_eq!(node().out(code), "timer\ntrue");
}

#[test]
fn a_cell_that_awaits_calls_is_stopped_and_keeps_its_variables() {
    let (python, node) = (python(), node());
    python.out("noise = os.urandom(8 << 20)");
    let endless = "kept = noise
while True:
    await services.submit('compress', {'format': 'raw', 'level': 9}, kept)";
    python.run_with(endless, json!({"timeout": 1})).verdict("TLE");
    assert_eq!(python.out("await asyncio.sleep(0)\nprint(len(kept))"), "8388608");
    node.out("const noise = require('crypto').randomBytes(8 << 20)");
    let endless = "const kept = noise;
        for (;;) await services.submit('compress', { format: 'raw', level: 9 }, kept);";
    node.run_with(endless, json!({"timeout": 1})).verdict("TLE");
    assert_eq!(node.out("console.log(kept.length)"), "8388608");
}

#[test]
fn ruby_calls_services_at_once_and_awaited() {
    let code = "services = Cellkeep::Services
puts services.call('digest', { algorithm: 'sha1' }, 'abc').body.unpack1('H*')
data = Random.bytes(3 << 20)
ids = [services.submit('compress', { format: 'zlib', level: 1 }, data),
       services.submit('text_width', {}, '日本')]
p services.wait([ids[1]]) == [ids[1]], services.collect(ids[1]).header
require 'zlib'
p Zlib.inflate(services.collect(ids[0]).body) == data
services.cancel(id = services.submit('crc32', { initial: 0 }, data))
begin
  services.collect(id)
rescue services::Error => e
  puts e.code
end";
    let expected = format!("{SHA1_OF_ABC}\ntrue\n4\ntrue\nERR_NO_SUCH_CALL");
    assert_eq!(ruby::start().out(code), expected);
}
