const log = (name) => () => console.log(name);
setTimeout(() => {
  console.log("timer 1");
  setTimeout(log("inner timer"), 30);
  setImmediate(log("inner immediate"));
  Promise.resolve().then(log("inner job"));
  process.nextTick(log("inner tick"));
}, 0);
Promise.resolve().then(log("job 1")).then(log("job 3"));
queueMicrotask(() => {
  console.log("job 2");
  process.nextTick(log("tick from job"));
});
process.nextTick(log("tick"));
(async () => {
  console.log("async start");
  await Promise.resolve();
  console.log("async resumed");
})();
console.log("end of script");
