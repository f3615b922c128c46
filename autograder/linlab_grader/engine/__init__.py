"""Grade one submission: files in, marks out. It knows no course folder and no gradebook."""
