console.log("before");
setTimeout(() => console.log("never"), 50);
(async () => {
  await Promise.resolve();
  throw new Error("nobody listens");
})();
