void solve(THTensor *t) { THTensor_(gels)(t, t, t, t); }
