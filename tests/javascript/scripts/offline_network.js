// What the network's modules and `fetch`'s classes do without a network.
const http = require("http");
const https = require("https");
const net = require("net");
const util = require("util");

function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name, error.code);
  }
}

const addresses = `1.2.3.4 1.2.3 1.2.3.4. 01.2.3.4 256.1.1.1 :: ::1 1:: ::: 1::2::3 1:2:3:4:5:6:7:8
  1:2:3:4:5:6:7 1:2:3:4:5:6:7:: 1:2:3:4::5:6:7:8 ::ffff:1.2.3.4 ::1.2.3 fe80::1%eth0 fe80::1% 12345::
  g:: 2001:DB8:0:0:1:0:0:1 1:0:0:2:0:0:0:3 1:0:2:3:4:5:6:7 :1:2:3:4:5:6:7 1:2:3:4:5:6:1.2.3.4`;
for (const address of addresses.split(/\s+/)) {
  const isPlain = net.isIPv6(address) && !address.includes("%");
  const written = isPlain && new net.SocketAddress({ address, family: "ipv6" }).address;
  console.log(address, net.isIP(address), written);
}

const list = new net.BlockList();
list.addAddress("1.1.1.1");
list.addRange("10.0.0.5", "10.0.1.5");
list.addSubnet("192.168.7.7", 16);
list.addSubnet("2001:db8::", 32, "ipv6");
console.log(list.rules);
console.log(["1.1.1.1", "10.0.0.4", "10.0.0.255", "192.168.0.0", "x"].map((ip) => list.check(ip)));
console.log(["::ffff:1.1.1.1", "2001:db8:f::", "2001:db9::"].map((ip) => list.check(ip, "ipv6")));
attempt(() => list.addRange("2.0.0.0", "1.0.0.0"));
attempt(() => list.addSubnet("1.0.0.0", 33));

attempt(() => http.validateHeaderName("a b"));
attempt(() => http.validateHeaderValue("a", "b\n"));
console.log(
  http.STATUS_CODES[418],
  http.METHODS.length,
  require("http2").constants.HTTP2_HEADER_PATH,
);
class Pool extends https.Agent {}
const pool = new Pool({ keepAlive: true, maxSockets: 3 });
console.log(pool instanceof http.Agent, pool.protocol, pool.keepAlive, pool.maxSockets);
function Wire() {
  net.Socket.call(this);
}
util.inherits(Wire, net.Socket);
console.log(new Wire() instanceof require("stream").Duplex, http.createServer().address());
const response = new http.ServerResponse({ method: "GET" });
response.setHeader("X-A", "1").appendHeader("x-a", "2");
console.log(response.getHeaders(), response.getRawHeaderNames(), response.statusCode);

(async () => {
  const headers = new Headers([
    ["B", "1"],
    ["a", "2"],
    ["b", "3"],
  ]);
  console.log([...headers], await Response.json({ a: 1 }).json());
  const body = new FormData();
  body.append("field", "é");
  body.append("file", new Blob(["text"]), "a.txt");
  const form = await new Request("file:///form", { method: "post", body }).formData();
  console.log(form.get("field"), form.get("file").name, await form.get("file").text());
  attempt(() => new Response("", { status: 99 }));
})();
