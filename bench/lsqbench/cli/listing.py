"""lsqbench list"""


def listing() -> None:
    """List the solvers and datasets."""
    from ..catalog.registry import registered
    from ..report.terminal import paragraphs

    for kind in ("solver", "dataset"):
        print(f"{kind.title()}s")
        for name, sources in registered(kind).items():
            for source in sources:
                knobs = source.knobs() if kind == "dataset" else []
                missing = source.missing_libraries()
                remarks = [
                    *[f"Knobs: {', '.join(knobs)}."] * bool(knobs),
                    *[f"Not installed: {', '.join(missing)}."] * bool(missing),
                    *[f"Another file has this name; this is {source.path}."] * (len(sources) > 1),
                ]
                print(paragraphs([f"  {name:17} {' '.join([source.description, *remarks])}"], indent=20))
        print()
