"""One folder for each ecosystem: how its projects are written, its kinds of dependency, its witnesses."""
