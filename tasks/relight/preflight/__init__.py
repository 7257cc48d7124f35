"""What is checked about the host before anything is downloaded."""
