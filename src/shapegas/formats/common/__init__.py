"""What the readers and writers share: text, names, points, frames and limits."""
