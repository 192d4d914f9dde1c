"""Frames and labels: KITTI folders, synthetic scenes, the pool of encoded frames, and scoring."""
