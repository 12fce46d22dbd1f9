"""The Workbench's state, in plain Python: one page a tab. The templates only show it."""
