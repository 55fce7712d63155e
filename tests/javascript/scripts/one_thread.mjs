import { once } from "node:events";
import threads from "node:worker_threads";

function show(work) {
  try {
    console.log(work());
  } catch (error) {
    console.log(error.name);
  }
}

for (const Kind of [Int8Array, Uint16Array, Uint32Array, BigInt64Array]) {
  const array = new Kind(new SharedArrayBuffer(16));
  const of = Kind === BigInt64Array ? BigInt : Number;
  const names = ["store", "add", "sub", "and", "or", "xor", "exchange"];
  const results = names.map((name, at) => Atomics[name](array, 1, of(70_000 * at - 300)));
  results.push(Atomics.compareExchange(array, 1, of(419_700), of(-1)), Atomics.load(array, "1"));
  console.log(results.join());
}
const cells = new Int32Array(new SharedArrayBuffer(8));
show(() => Atomics.add(cells, 2, 1));
show(() => Atomics.add(new Float64Array(1), 0, 1));
show(() => Atomics.add(new BigInt64Array(1), 0, 1));
show(() => Atomics.wait(new Int32Array(1), 0, 0, 1));
show(() => [Atomics.wait(cells, 0, 1), Atomics.wait(cells, 0, 0, 1), Atomics.store(cells, 1, 3.9)]);
const waiting = Atomics.waitAsync(cells, 0, 0);
console.log(Atomics.notify(cells, 1), Atomics.notify(cells, 0), await waiting.value);

const { port1, port2 } = new MessageChannel();
const message = { list: [1], bytes: new ArrayBuffer(4) };
port1.postMessage(message, [message.bytes]);
message.list.push(2);
console.log(threads.receiveMessageOnPort(port2), message.bytes.byteLength);
console.log(threads.receiveMessageOnPort(port2), threads.isMainThread);
show(() => port1.postMessage(() => {}));

const inner = new MessageChannel();
show(() => port1.postMessage(inner.port1));
port1.postMessage({ port: inner.port1 }, [inner.port1]);
inner.port2.postMessage("through a moved port");
const [{ port }] = await once(port2, "message");
console.log(await new Promise((resolve) => (port.onmessage = ({ data }) => resolve(data))));
port.close();

port2.on("message", (value) => console.log("got", value));
for (const value of [1, undefined, 3]) port1.postMessage(value);
port1.close();
await once(port2, "close");

const [speaker, hearer, stranger] = ["a", "a", "b"].map((name) => new BroadcastChannel(name));
speaker.postMessage("news");
console.log(await new Promise((resolve) => (hearer.onmessage = ({ data }) => resolve(data))));
console.log([speaker, stranger].map((channel) => threads.receiveMessageOnPort(channel)));
for (const channel of [speaker, hearer, stranger]) channel.close();
show(() => speaker.postMessage(1));
