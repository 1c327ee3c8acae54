// Emitted files include this for their vendor primitives alone, which the emulator replaces.
#pragma once
