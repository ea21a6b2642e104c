"""Every command as a whole process, at several sizes and shapes, beside its peers."""
