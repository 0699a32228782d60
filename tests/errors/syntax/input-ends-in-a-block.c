int function(int x) {
    while (x) {
        if (x) {
            x--;  // error: expected '}' at the end of the input
