"""Changes drawn on aligned grey crops. Each takes and returns a float32 face of `CROP_SIZE`."""
