% evalc captures only what the interpreter itself prints, so lines written to stderr would not pass.
loaded = @() ~isempty(strfind(fileread('/proc/self/maps'), 'gather_mex.mex'));

for round = 1:50
  shown = evalc('out = gather_mex([10 20 30], int32([2 0]));');
  assert(out, [30 10]);
  assert(shown, sprintf('info block 0 thread 0: i=0 reads 2\ninfo block 0 thread 1: i=1 reads 0\n'));

  bad = 7000 + round;
  problem = [];
  shown = evalc('try, gather_mex([10 20 30], int32([1 bad])); catch problem, end');
  assert(problem.identifier, 'gather:failed');
  for wanted = {'gather.cu', 'index[i]', num2str(bad)}
    assert(~isempty(strfind(problem.message, wanted{1})), problem.message);
  end
  assert(~isempty(strfind(shown, sprintf('i=1 reads %d', bad))), shown);

  assert(loaded());
  clear gather_mex
  assert(~loaded());
end
disp('all rounds passed');
