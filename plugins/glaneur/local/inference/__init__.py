"""Runs a published language model on this machine's processor, with ONNX Runtime."""
