"""What happens when an agent runtime calls us. Start reading at `lifecycle`."""
