#pragma once

// The front end of a network that listens: from samples to frames, spectra, mel bands and cepstral coefficients.

#include <constshape/ops/audio/decibels.hpp>
#include <constshape/ops/audio/fourier.hpp>
#include <constshape/ops/audio/frame.hpp>
#include <constshape/ops/audio/mel.hpp>
#include <constshape/ops/audio/mfcc.hpp>
#include <constshape/ops/audio/window.hpp>
