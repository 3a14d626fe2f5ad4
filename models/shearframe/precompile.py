"""``python -m shearframe.precompile`` compiles the yielding solver, so that no class waits for that.

Compiled code suits only the processor that made it, so this is a step of installing and not of building.
"""

import numpy as np

from shearframe import ShearFrame, ductility_spectrum, respond

if __name__ == "__main__":
    ground_m_s2 = np.hanning(50)
    respond(ShearFrame([1.0], 100.0, yield_shear_n=0.01), ground_m_s2, 0.01)
    ductility_spectrum(ground_m_s2, 0.01, [0.5], 2)
