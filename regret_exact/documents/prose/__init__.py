"""What the words say: in the document so far, and in the sentence around a formula."""
