"""lsqbench list"""


def listing() -> None:
    """List the solvers and datasets."""
    from ..catalog import datasets, solvers
    from ..catalog.registry import registered
    from ..report.terminal import paragraphs

    for kind, knobs_of in (("solver", solvers.knobs_of), ("dataset", datasets.knobs_of)):
        print(f"{kind.title()}s")
        for name, sources in registered(kind).items():  # type: ignore[arg-type]
            for source in sources:
                remarks = [source.description]
                if knobs := knobs_of(source):
                    remarks.append(f"Knobs: {', '.join(knobs)}.")
                if missing := source.missing_libraries():
                    remarks.append(f"Not installed: {', '.join(missing)}.")
                if len(sources) > 1:
                    remarks.append(f"Another file has this name; this is {source.path}.")
                print(paragraphs([f"  {name:17} {' '.join(remarks)}"], indent=20))
        print()
