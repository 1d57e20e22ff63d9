"""Feed-forward, LSTM and Transformer models. This is the only package that imports PyTorch."""
