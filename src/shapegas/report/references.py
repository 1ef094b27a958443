"""The works that the methods text can cite, each by the words that cite it."""

REFERENCES = {
    "Benjamini and Hochberg, 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57: 289-300.",
    "Bookstein, 1989": "Bookstein FL (1989). Principal warps: thin-plate splines and the decomposition of deformations. IEEE Transactions on Pattern Analysis and Machine Intelligence 11: 567-585.",
    "Cootes et al., 2001": "Cootes TF, Edwards GJ, Taylor CJ (2001). Active appearance models. IEEE Transactions on Pattern Analysis and Machine Intelligence 23: 681-685.",
    "Fritzke, 1995": "Fritzke B (1995). A growing neural gas network learns topologies. Advances in Neural Information Processing Systems 7: 625-632.",
    "Goodall, 1991": "Goodall C (1991). Procrustes methods in the statistical analysis of shape. Journal of the Royal Statistical Society B 53: 285-339.",
    "Gower, 1975": "Gower JC (1975). Generalized Procrustes analysis. Psychometrika 40: 33-51.",
    "Lüthi et al., 2018": "Lüthi M, Gerig T, Jud C, Vetter T (2018). Gaussian process morphable models. IEEE Transactions on Pattern Analysis and Machine Intelligence 40: 1860-1873.",
    "Oquab et al., 2024": "Oquab M et al. (2024). DINOv2: learning robust visual features without supervision. Transactions on Machine Learning Research.",
    "Ravi et al., 2025": "Ravi N et al. (2025). SAM 2: segment anything in images and videos. International Conference on Learning Representations.",
}


def references_in(text: str) -> list[str]:
    return sorted(reference for citation, reference in REFERENCES.items() if citation in text)
