"""What instructors need. This is the only package that imports nbgrader."""
