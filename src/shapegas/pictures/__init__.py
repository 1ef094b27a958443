"""Photos, masks and X-rays, decoded only as far as they are needed."""
