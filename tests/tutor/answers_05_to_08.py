"""Right and wrong answers, laid out as in answers_00_to_04.py."""

import numpy as np
from scipy.special import logit

RIGHT, WRONG = {}, {}


def support(votes, weights):
    return np.array([weights @ (votes == label) for label in range(votes.max() + 1)])


RIGHT["05_weighted_vote"] = lambda votes, weights: (
    support(votes, weights / weights.sum()).argmax(0).tolist()
)
WRONG["05_weighted_vote"] = {
    "ignore the weights": lambda votes, weights: support(votes, np.ones(len(votes))).argmax(0),
    "heaviest member": lambda votes, weights: votes[np.argmax(weights)],
    "total weight": lambda votes, weights: support(votes, weights).max(0),
}

RIGHT["05_soft_shares"] = lambda p, w: np.einsum("m,mrc->rc", w / w.sum(), p)
WRONG["05_soft_shares"] = {
    "weighted sum": lambda p, w: np.tensordot(w, p, 1),
    "divide twice": lambda p, w: (p * (w / w.sum())[:, None, None]).mean(0),
}

RIGHT["05_earned_weights"] = lambda v, t, k: [
    max(0, logit(np.mean(row == t)) - logit(1 / k)) for row in v
]
WRONG["05_earned_weights"] = {
    "leave out the ln": lambda v, t, k: logit((v == t).mean(1)).clip(0),
    "negative weight": lambda v, t, k: logit((v == t).mean(1)) + np.log(k - 1),
}


def coins(score, start=0):
    def answer(probabilities, truth, n_steps, soft_shares):
        true = probabilities[:, range(len(truth)), truth]
        team = list(range(len(true))) * start
        for _ in range(n_steps):
            team.append(min(range(len(true)), key=lambda m: score(true, team, m)))
        return np.bincount(team, minlength=len(true))

    return answer


def team_loss(true, team, member):
    return np.sum((1 - true[[*team, member]].mean(0)) ** 2)


RIGHT["05_greedy_weights"] = coins(team_loss)
WRONG["05_greedy_weights"] = {
    "each member alone": coins(lambda true, team, member: team_loss(true, [], member)),
    "one coin": coins(team_loss, start=1),
}


def cutter(signs=(-1, 1), power=1):
    def answer(x, y, weights):
        cuts = [(t + 0.25, sign) for t in sorted(x)[-2::-1] for sign in signs]
        return max(cuts, key=lambda cut: (weights**power * y) @ np.sign(cut[0] - x) * cut[1])

    return answer


RIGHT["06_best_cut"] = cutter()  # it searches from the right, so it finds 9.5 where we find 3.5
WRONG["06_best_cut"] = {
    "+1 on the left": cutter(signs=[1]),
    "worst one": lambda x, y, w: cutter()(x, -y, w),
}


def updater(error_of):
    def answer(weights, y, said):
        error = error_of(weights, said != y)
        changed = np.where(said != y, weights / error, weights / (1 - error))
        return changed / changed.sum()

    return answer


RIGHT["06_next_weights"] = updater(np.dot)
WRONG["06_next_weights"] = {
    "still counts rows": updater(lambda weights, wrong: wrong.sum() / len(wrong)),
    "take the sum": updater(lambda weights, wrong: (weights * wrong).mean()),
    "should rise": updater(lambda weights, wrong: weights @ ~wrong),
}

RIGHT["06_vote_margins"] = lambda said, alphas, y: 2 * np.average(said == y, 0, alphas) - 1
WRONG["06_vote_margins"] = {
    "multiply by `y`": lambda said, alphas, y: np.average(said, 0, alphas),
    "not scaled": lambda said, alphas, y: alphas @ (said * y),
}


def booster(scale=0.5, updates=True, weighs=True):
    def answer(y, n_rounds, learn, next_weights):
        weights = np.ones(len(y)) / len(y)
        for _ in range(n_rounds):
            said = learn(weights)
            yield scale * logit(np.average(said == y, weights=weights if weighs else None))
            weights = next_weights(weights, y, said) if updates else weights

    return lambda *given: np.fromiter(answer(*given), float)


RIGHT["06_boost"] = booster()
WRONG["06_boost"] = {
    "never change": booster(updates=False),
    "twice too large": booster(scale=1),
    "plain error": booster(weighs=False),
}

RIGHT["07_boosted_prediction"] = lambda start, steps, rate: sum((rate * s for s in steps), start)
WRONG["07_boosted_prediction"] = {
    "in full": lambda start, steps, rate: start + sum(steps),
    "still average": lambda start, steps, rate: start + np.mean(rate * steps, 0),
}

RIGHT["07_quantile_residuals"] = lambda y, F, q: q - (y <= F)
WRONG["07_quantile_residuals"] = {
    "This is the gradient": lambda y, F, q: (y <= F) - q,
    "equal to F": lambda y, F, q: q - (y < F),
}


def seen_rounds(losses, patience):
    stops = (n for n in range(1, len(losses)) if n - 1 - np.argmin(losses[:n]) >= patience)
    return next(stops, len(losses))


RIGHT["07_rounds_to_keep"] = lambda losses, p: np.argmin(losses[: seen_rounds(losses, p)]) + 1
WRONG["07_rounds_to_keep"] = {
    "lowest loss of all": lambda losses, p: np.argmin(losses) + 1,
    "at which training stops": seen_rounds,
    "an index": lambda losses, p: np.argmin(losses[: seen_rounds(losses, p)]),
}


def quantile_booster(step):
    def answer(y, q, n_rounds, rate, find_leaves, residuals_of):
        F = np.quantile(y, q) + 0 * y
        for _ in range(n_rounds):
            pulls = residuals_of(y, F, q)
            same_leaf = find_leaves(pulls) == find_leaves(pulls)[:, None]
            F = F + np.array([step((y - F)[rows], pulls[rows], q, rate) for rows in same_leaf])
        return F

    return answer


RIGHT["07_boost_quantile"] = quantile_booster(lambda gaps, _, q, rate: np.quantile(gaps, q) * rate)
WRONG["07_boost_quantile"] = {
    "mean pull": quantile_booster(lambda _, pulls, q, rate: rate * pulls.mean()),
    "in full": quantile_booster(lambda gaps, _, q, rate: np.quantile(gaps, q)),
}

RIGHT["08_leaked_groups"] = lambda a, b, groups: sorted(set(groups[a]) & set(groups[b]))
WRONG["08_leaked_groups"] = {
    "row numbers": lambda a, b, groups: sorted(set(a) & set(b)),
    "either side": lambda a, b, groups: sorted(set(groups[a]) | set(groups[b])),
}


def folder(keeps):
    def answer(n_rows, n_folds):
        blocks = [block.tolist() for block in np.array_split(range(n_rows), n_folds + 1)]
        return [
            [[row for row in range(n_rows) if keeps(row, block)], block] for block in blocks[1:]
        ]

    return answer


RIGHT["08_forward_folds"] = folder(lambda row, block: row < block[0])
WRONG["08_forward_folds"] = {
    "see the future": folder(lambda row, block: row not in block),
    "among the training rows": folder(lambda row, block: row <= block[-1]),
}


def by_row(member, X, y, folds, gap=np.nan):
    scores = {row: member(X[train], y[train], X[[row]])[0] for train, test in folds for row in test}
    return [scores.get(row, gap) for row in range(len(y))]


RIGHT["08_oof_scores"] = by_row
WRONG["08_oof_scores"] = {
    "order of the folds": lambda m, X, y, folds: np.hstack([m(X[a], y[a], X[b]) for a, b in folds]),
    "looks like a score": lambda *given: by_row(*given, gap=0),
}


def stacker(leaky=False, drops=True):
    def answer(members, judge, X, y, X_new, folds, oof):
        rows = (
            sorted(np.concatenate([test for _, test in folds]))
            if drops and not leaky
            else range(len(y))
        )
        table = np.transpose([m(X, y, X) if leaky else oof(m, X, y, folds) for m in members])
        return judge(table[rows], y[rows], np.transpose([m(X, y, X_new) for m in members]))

    return answer


RIGHT["08_stack"] = stacker()
WRONG["08_stack"] = {"That is the leak": stacker(leaky=True), "are NaN": stacker(drops=False)}
