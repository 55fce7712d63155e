process.nextTick(() => console.log("tick"));
Promise.resolve().then(() => console.log("job"));
console.log("start");
await new Promise((resolve) => setTimeout(resolve, 5));
console.log("after await", typeof require, import.meta.url.endsWith("/loop_order_module.mjs"));
