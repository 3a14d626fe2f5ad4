"""Results as people see them. The terminal, the window and the report draw what is made here, and add nothing.

The modules at this level give tables, values and verdicts as data, and import neither matplotlib nor Qt.
``figures`` draws pictures, and ``html`` writes pages.
"""
