"""What the host runs, as `python -I -S run.py HOST`. Its path is in users' settings: never move it.

Without `site`, Python starts in half the time but cannot find Tiers, so this says where it is.
"""

import os
import sys

if __name__ == "__main__":
    above = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    is_installed = os.path.exists(os.path.join(above, "py.typed"))
    sys.path.append(os.path.dirname(above) if is_installed else above)
    import tiers

    if not is_installed:
        tiers.__path__.append(above)
    __import__("tiers.hooks.main").hooks.main.main()
