"""Words as features."""

from sklearn import feature_extraction, naive_bayes

texts = [
    "late parcel, rude driver",
    "quick and kind",
    "parcel lost again",
    "kind staff, quick refund",
] * 50
words = feature_extraction.text.TfidfVectorizer(ngram_range=(1, 2))
model = naive_bayes.MultinomialNB().fit(words.fit_transform(texts), [0, 1, 0, 1] * 50)
print(len(words.vocabulary_), model.predict_proba(words.transform(["rude parcel"])).round(6))
print(feature_extraction.text.HashingVectorizer().transform(texts[:1]).indices)
