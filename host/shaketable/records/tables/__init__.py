"""Tables of numbers, as spreadsheets and loggers save them."""
