"""The sections on speed, training and the sample."""

from optret_assets.lake.notes import Curves
from optret_assets.report.evidence import Evidence, named
from optret_assets.report.exhibits import Exhibit, Section, Sheet
from optret_assets.report.formats import count
from optret_assets.studies.premiums.report.names import LABELS, MODELS, MODES
from optret_assets.studies.premiums.settings import modes, schedule, settings


def speed(evidence: Evidence) -> Section:
    """Of pricing, and not of training."""
    rows = named(evidence.rows("premiums_speed"), "model", MODELS).sort_values("batch", ascending=False, kind="stable")
    fastest = rows.groupby("batch")["seconds"].transform("min")
    rows = rows.assign(microseconds=1e6 * rows["seconds"], slowdown=rows["seconds"] / fastest).drop(columns="seconds")
    note = "Processor time on one thread of the machine that built this, with each model's inputs at hand."
    return Section("Speed", [Sheet("Time to price", rows, note, labels=LABELS)])


def training(evidence: Evidence) -> Section:
    """What the networks were given, and how they learned."""
    project = evidence.project
    plan, is_relative = schedule(project), settings(project).scaling == "relative"
    rate = (
        f"a rate that rises to {plan.learning_rate:g} and falls to zero"
        if plan.anneals
        else f"a rate of {plan.learning_rate:g}"
    )
    exhibits: list[Exhibit] = [
        "The layers have 1,024, 2,048, 1,024 and 256 units. Adam minimises the mean absolute error in dollars, at "
        f"{rate}, for {plan.epochs} epoch{'s' if plan.epochs > 1 else ''} in batches of {count(plan.batch_size)}. "
        + "The output is the bid "
        + ("less the intrinsic value, per dollar of the stock." if is_relative else "in dollars.")
    ]
    for mode in modes(project):
        table = evidence.db.view(f"premiums_network_{mode}")
        [(best, inputs)] = table.filter("weights is not null").select("epoch, inputs").fetchall()
        curve = table.select("epoch, train_mae, validation_mae").order("epoch").df().set_index("epoch")
        lines = {"Training": curve["train_mae"], "Validation": curve["validation_mae"]}
        note = f"Epoch {best} is kept. Its {len(inputs)} inputs: {', '.join(inputs)}."
        chart = Curves("Epoch", "MAE in dollars", lines, is_percent=False)
        exhibits.append(evidence.picture(f"Learning curve: {MODES[mode].lower()}", chart, note))
    return Section("Training", exhibits)


def sample(evidence: Evidence) -> Section:
    """The three splits."""
    facts = (
        "split, min(date) as first_day, max(future_date) as last_day, count(*) as pairs, "
        "count(distinct underlying) as stocks, count(distinct contract_id) as contracts, "
        "array_to_string(list_sort(list(distinct horizon)), ', ') as horizons"
    )
    rows = evidence.db.view("premiums_pairs").aggregate(facts, "split").order("first_day").df()
    kinds = "calls and puts" if settings(evidence.project).puts else "calls"
    note = (
        f"A random sample of the {kinds} with a usable quote on both days. Both days lie in one split, and horizons "
        "are in trading days. Scalers are fitted on the training pairs."
    )
    return Section("Sample", [Sheet("The splits", rows, note, labels=LABELS)])
