async function* pages() {
  try {
    for (let page = 1; ; page++) yield await Promise.resolve(page);
  } finally {
    console.log("closed");
  }
}
(async () => {
  for await (const page of pages()) if (page > 2) break;
  console.log(await Promise.allSettled([1, Promise.reject("no")]));
  await Promise.any([Promise.reject(1), Promise.reject(2)]).catch((error) =>
    console.log(error.name, error.errors),
  );
  const late = Promise.reject(new Error("handled in the same turn"));
  await Promise.resolve();
  await late.catch((error) => console.log(error.message));
})();
