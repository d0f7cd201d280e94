"""For each code task: a right answer unlike the solution, and wrong ones by their message."""

import numpy as np
import pandas as pd

RIGHT, WRONG = {}, {}


def neighbours(finish, reverse=False):
    def answer(distances, y, k):
        ranked = [sorted(zip(row, y, strict=True), reverse=reverse) for row in distances]
        return [finish([label for _, label in row[:k]]) for row in ranked]

    return answer


RIGHT["09_neighbour_share"] = neighbours(np.mean)
WRONG["09_neighbour_share"] = {
    "farthest": neighbours(np.mean, reverse=True),
    "Divide by `k`": neighbours(sum),
}


def gap(combine, top):
    def answer(y, p, n_bins):
        bins = np.digitize(p, np.append(np.arange(1, n_bins) / n_bins, top))
        parts = [(y - p)[bins == number] for number in range(n_bins) if number in bins]
        return combine(parts)

    return answer


def by_row(parts):
    return sum(abs(part.sum()) for part in parts) / sum(map(len, parts))


RIGHT["09_calibration_gap"] = gap(by_row, top=2)
WRONG["09_calibration_gap"] = {
    "outside every bin": gap(by_row, top=1),
    "counts the same": gap(lambda parts: np.mean([abs(part.mean()) for part in parts]), top=2),
}


def by_bayes(p, old, new):
    return p * new / old / (p * new / old + (1 - p) * (1 - new) / (1 - old))


RIGHT["09_shift_rate"] = by_bayes
WRONG["09_shift_rate"] = {
    "wrong way": lambda p, old, new: by_bayes(p, new, old),
    "past 1": lambda p, old, new: p * (new / old),
}


def forecaster(old_rate):
    def answer(to_spare, to_new, y_train, y_spare, k, new_rate, share, shift):
        spare, new = (np.rint(k * share(d, y_train, k)).astype(int) for d in (to_spare, to_new))
        table = (np.bincount(spare, y_spare, k + 1) + 1) / (np.bincount(spare, None, k + 1) + 2)
        return shift(table[new], old_rate(y_train.mean(), y_spare.mean(), new_rate), new_rate)

    return answer


RIGHT["09_forecast"] = forecaster(lambda train, spare, new: spare)
WRONG["09_forecast"] = {
    "training rows' rate": forecaster(lambda train, spare, new: train),
    "Now shift": forecaster(lambda train, spare, new: new),
}

RIGHT["10_targets"] = lambda y, classes: [[int(a == b) for b in classes] for a in y]
WRONG["10_targets"] = {
    "on its side": lambda y, classes: [y == label for label in classes],
    "with -1": lambda y, classes: np.where(y[:, None] == classes, 1, -1),
}

RIGHT["10_most_confident"] = lambda scores, c: [max(zip(r, c, strict=True))[1] for r in scores]
WRONG["10_most_confident"] = {
    "firm no": lambda scores, c: c[abs(scores).argmax(1)],
    "column numbers": lambda scores, c: scores.argmax(1),
    "first class still wins": lambda scores, c: c[(scores * (scores > 0)).argmax(1)],
}


def league(side, order):
    def answer(scores, pairs, n_classes):
        games = [[pair[side(s)] for s, pair in zip(row, pairs, strict=True)] for row in scores]
        return [max(range(n_classes)[::order], key=winners.count) for winners in games]

    return answer


RIGHT["10_pair_vote"] = league(lambda s: int(s > 0), 1)
WRONG["10_pair_vote"] = {
    "backwards": league(lambda s: int(s < 0), 1),
    "highest class number": league(lambda s: int(s > 0), -1),
}


def splitter(weigh):
    def answer(member, X, y, X_new, targets, most_confident):
        classes = sorted(set(y))
        scores = [member(X, y == c, weigh(y == c), X_new) for c in classes]
        return most_confident(np.transpose(scores), classes)

    return answer


RIGHT["10_one_vs_rest"] = splitter(lambda own: 0.5 / np.where(own, own.mean(), 1 - own.mean()))
WRONG["10_one_vs_rest"] = {
    "not balanced": splitter(lambda own: np.ones(len(own))),
    "wrong way round": splitter(lambda own: np.where(own, own.mean(), 1 - own.mean())),
}


def rates(y, flagged):
    return [y @ flagged / sum(flagged), y @ flagged / sum(y)]


RIGHT["11_pr_point"] = lambda y, scores, t: rates(y, scores >= t)
WRONG["11_pr_point"] = {
    "labels in place of scores": lambda y, scores, t: rates(y, scores >= 0.5),
    "equals `t`": lambda y, scores, t: rates(y, scores > t),
    "wrong way round": lambda y, scores, t: rates(y, scores >= t)[::-1],
}


def roc(y, s):
    levels = [2, *sorted(set(s), reverse=True)]
    return np.array([[np.mean(s[y == label] >= t) for label in (0, 1)] for t in levels])


RIGHT["11_roc_points"] = lambda y, p: roc(y, p[:, -1])
WRONG["11_roc_points"] = {
    "labels in place of scores": lambda y, p: roc(y, p[:, 1].round()),
    "mirrored": lambda y, p: roc(y, p[:, 0]),
    "larger probability": lambda y, p: roc(y, p.max(axis=1)),
}


def at_positives(y, scores, point):
    return np.mean([point(y, scores, t)[0] for t in scores[y == 1]])


RIGHT["11_average_precision"] = at_positives
WRONG["11_average_precision"] = {
    "labels in place of scores": lambda y, scores, point: at_positives(y, scores >= 0.5, point),
    "plain mean": lambda y, scores, point: np.mean([point(y, scores, t)[0] for t in set(scores)]),
}


def clinic(y_val, s_val, y_test, s_test, wanted, point):
    t = np.sort(s_val[y_val == 1])[-int(np.ceil(wanted * y_val.sum()))]
    return [t, *point(y_test, s_test, t)]


RIGHT["11_screen"] = clinic
WRONG["11_screen"] = {
    "labels in place of scores": lambda a, s, b, z, *rest: clinic(
        a, s.round(), b, z.round(), *rest
    ),
    "flatter you": lambda a, s, b, z, *rest: clinic(b, z, b, z, *rest),
    "validation rows' figures": lambda a, s, b, z, *rest: clinic(a, s, a, s, *rest),
}


def tally(y, flagged, groups, counts):
    hits = {}
    for truth, flag, group in zip(y, flagged, groups, strict=True):
        if counts(truth):
            hits.setdefault(str(group), []).append(truth == flag)
    return {group: sum(found) / len(found) for group, found in hits.items()}


RIGHT["12_recall_by_group"] = lambda *given: tally(*given, counts=bool)
WRONG["12_recall_by_group"] = {
    "accuracy": lambda *given: tally(*given, counts=lambda truth: True),
    "no positives": lambda y, f, groups: {g: f[y & (groups == g)].mean() for g in set(groups)},
}


def filled(table, source):
    return pd.DataFrame(table).fillna(pd.DataFrame(source).median()).to_numpy()


RIGHT["12_fill_gaps"] = lambda train, test: [filled(train, train), filled(test, train)]
WRONG["12_fill_gaps"] = {
    "of their own": lambda train, test: (filled(train, train), filled(test, test)),
    "still help": lambda *both: [filled(table, np.concatenate(both)) for table in both],
}


def chooser(allowed):
    def answer(errors, sizes):
        best = min(errors.T, key=np.mean)
        gaps = [pd.Series(column - best) for column in errors.T]
        return next(k for k in np.argsort(sizes) if gaps[k].mean() <= allowed(gaps[k]))

    return answer


RIGHT["12_smallest_that_will_do"] = chooser(pd.Series.sem)
WRONG["12_smallest_that_will_do"] = {
    "lowest error": chooser(lambda gaps: 0),
    "whole standard deviation": chooser(pd.Series.std),
    "ddof": chooser(lambda gaps: gaps.sem(ddof=0)),
}


def switcher(flags):
    def answer(y, p_old, p_new, groups, fp, fn, recalls):
        old, new = flags(p_old, fp, fn), flags(p_new, fp, fn)
        saved = np.where(y, fn, fp) @ (1 * (old != y) - 1 * (new != y))
        change = pd.Series(recalls(y, new, groups)) - pd.Series(recalls(y, old, groups))
        return [1000 * saved / len(y), change.min()]

    return answer


RIGHT["12_case_for_switching"] = switcher(lambda p, fp, fn: p * fn >= (1 - p) * fp)
WRONG["12_case_for_switching"] = {
    "flag at 0.5": switcher(lambda p, fp, fn: p > 0.5),
    "upside down": switcher(lambda p, fp, fn: p * fp >= (1 - p) * fn),
}
