// The exit takes its lanes out of exec, and the loop repeats while any are left.
// HAS: s_cbranch_execnz
// LACKS: s_branch|s_and_saveexec
void main() { uint x = u[ID]; do { x = u[x]; } while (x > p); u[ID] = x; }
