using System.Threading;
using System.Threading.Tasks;

namespace BattleSync.Links;

/// <summary>One client's unfinished tasks. Each finishes inside Poll, so that the code after an await runs on the game's thread.</summary>
internal sealed class Promises(object gate)
{
    private readonly Dictionary<Task, Func<Exception, bool>> open = [];
    private int sweepAt;
    private bool closed;

    /// <summary>Needs the gate. The promise will finish in its turn among a queue's notices.</summary>
    public Promise<T> Make<T>(NoticeQueue queue) => new(MakeSource<T>(), queue);

    /// <summary>Needs the gate. It is for a task that the game's thread finishes itself.</summary>
    public TaskSource<T> MakeSource<T>()
    {
        var source = new TaskSource<T>();
        if (open.Count >= sweepAt)
        {
            open.Keys.Where(task => task.IsCompleted).ToList().ForEach(task => open.Remove(task));
            sweepAt = 2 * open.Count + 1;
        }
        open[source.Task] = source.TrySetException;
        if (closed)
        {
            source.TrySetException(BattleSyncException.Closed());
        }
        return source;
    }

    /// <summary>Fails them all, since no Poll need follow. It runs without the gate.</summary>
    public void Close()
    {
        Func<Exception, bool>[] failures;
        lock (gate)
        {
            (failures, closed) = ([.. open.Values], true);
        }
        Array.ForEach(failures, fail => fail(BattleSyncException.Closed()));
    }
}

/// <summary>Its methods need the gate. The first that is called counts.</summary>
internal sealed class Promise<T>(TaskSource<T> source, NoticeQueue queue)
{
    public Task<T> Task => source.Task;

    public bool IsSettled { get; private set; }

    public void Keep(Func<T> result) => Settle(() => source.TrySetResult(result()));

    public void Break(Exception cause) => Settle(() => source.TrySetException(cause));

    public void Cancel(CancellationToken token) => Settle(() => source.TrySetCanceled(token));

    private void Settle(Action finish)
    {
        if (!IsSettled && !Task.IsCompleted)
        {
            queue.Push(new Completion(finish));
        }
        IsSettled = true;
    }
}
