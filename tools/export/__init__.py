"""Saves the weights and activations of a trained model for constshape: see `from_keras` and `from_pytorch`."""
