const TEXTS = [
  "",
  "plain, café\r\n",
  "e\u0301 👩‍👩‍👧‍👦🇩🇪🇫🇷👍🏽1️⃣ 한국어 नमस्ते क्षत्रिय \ud83d!",
  'Don\'t pay $3,000.50 to foo_bar@example.com, e.g. at 10:30. Mr. Smith left. Why?  "Go!" he said.\nNew line',
  "Привет, мир. שלום עולם _ __ a:b ½ x² 5th 中 사과 3개 API를",
];
for (const granularity of ["grapheme", "word", "sentence"]) {
  const segmenter = new Intl.Segmenter("en", { granularity });
  for (const text of TEXTS) {
    const segments = segmenter.segment(text);
    const marked = [...segments].map(({ segment, isWordLike }) =>
      isWordLike ? `<${segment}>` : segment,
    );
    const found = [-1, 0, 4, text.length - 1, text.length].map(
      (at) => segments.containing(at)?.index,
    );
    console.log(JSON.stringify(marked), found);
  }
  console.log([...segmenter.segment("Hi")], segmenter.resolvedOptions());
}
console.log([...new Intl.Segmenter().segment("日本語 ภาษาไทย")].length);
