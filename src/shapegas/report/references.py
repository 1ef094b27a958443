"""The works that the methods text can cite, each by the words that cite it."""

REFERENCES = {
    "Adams, 2014": "Adams DC (2014). A generalized K statistic for estimating phylogenetic signal from shape and other high-dimensional multivariate data. Systematic Biology 63: 685-697.",
    "Adams, 2016": "Adams DC (2016). Evaluating modularity in morphometric data: challenges with the RV coefficient and a new test measure. Methods in Ecology and Evolution 7: 565-572.",
    "Adams and Collyer, 2018": "Adams DC, Collyer ML (2018). Phylogenetic ANOVA: group-clade aggregation, biological challenges, and a refined permutation procedure. Evolution 72: 1204-1215.",
    "Cardini and Polly, 2020": "Cardini A, Polly PD (2020). Cross-validated between group PCA scatterplots: a solution to spurious group separation? Evolutionary Biology 47: 85-95.",
    "Collyer and Adams, 2013": "Collyer ML, Adams DC (2013). Phenotypic trajectory analysis: comparison of shape change patterns in evolution and ecology. Hystrix 24: 75-83.",
    "Klingenberg et al., 2002": "Klingenberg CP, Barluenga M, Meyer A (2002). Shape analysis of symmetric structures: quantifying variation among individuals and asymmetry. Evolution 56: 1909-1920.",
    "Kuhl and Giardina, 1982": "Kuhl FP, Giardina CR (1982). Elliptic Fourier features of a closed contour. Computer Graphics and Image Processing 18: 236-258.",
    "Rohlf and Corti, 2000": "Rohlf FJ, Corti M (2000). Use of two-block partial least-squares to study covariation in shape. Systematic Biology 49: 740-753.",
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
