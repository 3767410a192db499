% Find a smallest set of rules that no answer can satisfy for some input.
% Input:  option(C,V)      column C may hold the value V
%         meets(N,C,V)     the comparison N is true when C holds V
%         free(N)          the comparison N may be true or false, whatever the others are
%         all(N) any(N) none(N), with part(N,M)   N is the conjunction, disjunction or negation of its parts M
%         realistic(N)     the condition N must be true
%         member(G,D)      group G has the descriptor D
%         rule(R), needs(R,N), lacks(R,N)   R applies when each needed condition is true and each lacked one false
%         given(R,K,D)     and when, for each K, the answer has one of the descriptors D
%         forbids(R,D)     an answer with descriptor D then breaks R
%         reported(S,R)    the set S of rules was found before
% Output: used(R)          the rules of the contradiction
#defined option/2. #defined meets/3. #defined free/1. #defined all/1. #defined any/1. #defined none/1.
#defined part/2. #defined realistic/1. #defined needs/2. #defined lacks/2. #defined given/3.
#defined forbids/2. #defined reported/2.

% Some input...
1 { holds(C,V) : option(C,V) } 1 :- option(C,_).
true(N) :- meets(N,C,V), holds(C,V).
{ true(N) } :- free(N).
true(N) :- all(N), true(M) : part(N,M).
true(N) :- any(N), part(N,M), true(M).
true(N) :- none(N), part(N,M), not true(M).
:- realistic(N), not true(N).

% ...to which the used rules apply...
{ used(R) } :- rule(R).
:- used(R), needs(R,N), not true(N).
:- used(R), lacks(R,N), true(N).
:- reported(S,_), used(R) : reported(S,R).

% ...and for which every answer breaks one. Saturation (Eiter and Gottlob 1995) says "every".
answer(D) : member(G,D) :- member(G,_).
met(R,K) :- given(R,K,D), answer(D).
broken :- used(R), forbids(R,D), answer(D), met(R,K) : given(R,K,_).
answer(D) :- broken, member(_,D).
:- not broken.

#minimize { 1,R : used(R) }.
#show used/1.
