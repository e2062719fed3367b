#pragma once

// Weights and arrays, in safetensors and npy files.

#include <constshape/config/hide_macros.hpp>

#include <constshape/constshape.hpp>

#include <constshape/io/embed.hpp>
#include <constshape/io/load_file.hpp>
#include <constshape/io/npy.hpp>
#include <constshape/io/safetensors.hpp>
#include <constshape/io/write_npy.hpp>
#include <constshape/io/write_safetensors.hpp>
#include <constshape/weights/saved_values.hpp>

#include <constshape/config/restore_macros.hpp>
