"""Label a user's comments, have people label a sample, and estimate each label's share."""
