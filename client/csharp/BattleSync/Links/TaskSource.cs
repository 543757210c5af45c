using System.Threading;
using System.Threading.Tasks;

namespace BattleSync.Links;

/// <summary>
/// Finishes a task under the SynchronizationContext in which it was made. The runtime runs the code after an await on the spot only
/// if the context is the one that the await saw. Otherwise it queues that code, to the thread pool if the await saw none.
/// </summary>
internal sealed class TaskSource<T>
{
    private readonly TaskCompletionSource<T> source = new();
    private readonly SynchronizationContext? context = SynchronizationContext.Current;

    public Task<T> Task => source.Task;

    public bool TrySetResult(T result) => InContext(() => source.TrySetResult(result));

    public bool TrySetException(Exception cause) => InContext(() => source.TrySetException(cause));

    public bool TrySetCanceled(CancellationToken token) => InContext(() => source.TrySetCanceled(token));

    private bool InContext(Func<bool> finish)
    {
        var present = SynchronizationContext.Current;
        SynchronizationContext.SetSynchronizationContext(context);
        try
        {
            return finish();
        }
        finally
        {
            // One that the awaiting code has installed stays.
            if (SynchronizationContext.Current == context)
            {
                SynchronizationContext.SetSynchronizationContext(present);
            }
        }
    }
}
