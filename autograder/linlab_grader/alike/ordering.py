"""Put like answers next to each other, so that a marker treats them alike."""

_MOST_CHARACTERS = 5000


def like_together(texts: list[str]) -> list[int]:
    """The places of the texts, in the order of a tree of clusters."""
    if len(texts) < 3:
        return list(range(len(texts)))
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import
    from scipy.spatial.distance import squareform
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_distances

    # Runs of letters need no spaces between words, and the full stop gives an empty text one.
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    vectors = vectorizer.fit_transform(f"{text[:_MOST_CHARACTERS]} ." for text in texts)
    distances = squareform(cosine_distances(vectors), checks=False)
    return [int(place) for place in leaves_list(linkage(distances, "average"))]
