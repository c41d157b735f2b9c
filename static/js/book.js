document.querySelector("[data-print]")?.addEventListener("click", async () => {
  await Promise.allSettled([...document.images].map((image) => image.complete || image.decode()));
  print();
});
