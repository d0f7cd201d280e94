"""`python -m ensemble_lab` is the `ensemble-lab` command."""

from ensemble_lab._cli import main

if __name__ == "__main__":
    main(prog_name="ensemble-lab")
