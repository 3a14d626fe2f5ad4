import sys

from shaketable.core.defects import alert_without_console, as_ours

try:
    from shaketable.cli import main
except Exception as error:  # a damaged installation, which under pythonw would end without a word
    from shaketable.core.log import logging_to_disk

    with logging_to_disk():
        alert_without_console(f"{as_ours(error).problem}\nInstall shaketable again.")
    raise

sys.exit(main())
