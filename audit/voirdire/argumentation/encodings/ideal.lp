% Ideal semantics: the largest admissible set inside every preferred extension. It is also the largest
% admissible set of credulously accepted arguments that no credulously accepted argument attacks.
% Input:  arg(A), att(A,B)
%         credulous(A)  A is in some complete extension, as unseen.lp finds
% Output: in(A)         A is accepted; exactly one answer set
%         defeated(A)   an accepted argument attacks A
#defined arg/1. #defined att/2. #defined credulous/1.
dropped(A) :- arg(A), not credulous(A).
dropped(B) :- att(A,B), credulous(A).
unanswered(B) :- arg(B), dropped(A) : att(A,B).
dropped(B) :- att(A,B), unanswered(A).
in(A) :- arg(A), not dropped(A).
defeated(B) :- in(A), att(A,B).
#show in/1.
