#pragma once

// A reshape is a view of its input, so it has no step.
