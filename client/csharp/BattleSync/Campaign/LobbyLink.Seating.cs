using System.Threading;
using System.Threading.Tasks;
using BattleSync.Scenes;
using BattleSync.Wire;

namespace BattleSync.Campaign;

// Getting into scenes, and out again.
internal sealed partial class LobbyLink
{
    /// <summary>Those whose threads may be running, oldest first.</summary>
    private readonly List<SceneLink> scenes = [];

    /// <summary>Each is kept until it is answered, in case the link loses it.</summary>
    private readonly List<Leave> leaves = [];

    /// <summary>Is a JoinEncounter, while that is awaited.</summary>
    private uint joinRequest;

    /// <summary>The key of the last that a seat's Ended has brought. A request from that handler may overtake the word of it.</summary>
    public string? LastResult { get; set; }

    /// <summary>Sends a request that is answered with a ticket, and connects to that scene. It needs no gate; seat runs in Poll.</summary>
    public Task<Seat> Seek(Numbered request, Func<SceneLink, Seat> seat, Topics ignored, CancellationToken cancel)
    {
        lock (Gate)
        {
            var promise = Promise<Seat>();
            SceneLink? scene = null;
            Request(request, (answer, failure) =>
            {
                if (answer is not (Ticket or Outcome))
                {
                    promise.Break(failure ?? BattleSyncException.Senseless());
                    UndoIfInterrupted(request, failure);
                }
                else if (!promise.IsSettled)
                {
                    scenes.RemoveAll(old => old.Finished.IsCompleted);
                    scenes.Add(scene = new SceneLink(this, answer, ignored, OnSeated));
                    scene.Start("battlesync scene");
                }
            });
            joinRequest = request is JoinEncounter && !Awaits(joinRequest) ? request.Request : joinRequest;
            var registration = cancel.Register(Cancel);
            promise.Task.ContinueWith(_ => registration.Dispose(), CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
            return promise.Task;

            void OnSeated(BattleSyncException? failure)
            {
                if (failure is null)
                {
                    promise.Keep(() => seat(scene!));
                    return;
                }
                promise.Break(failure);
                if (request is not Rejoin)
                {
                    Undo(new Leave { Earlier = request.Request });
                }
            }

            void Cancel()
            {
                lock (Gate)
                {
                    if (!promise.IsSettled)
                    {
                        promise.Cancel(cancel);
                        scene?.Close();
                        Undo(new Leave { Earlier = request.Request });
                    }
                }
            }
        }
    }

    /// <summary>Leaves a scene, and frees the player for another. It needs no gate.</summary>
    public Task Leave(SceneLink scene)
    {
        lock (Gate)
        {
            var promise = Promise<bool>();
            scene.Close();
            scene.Finished.ContinueWith(_ => GiveUpSeat(), TaskScheduler.Default); // after the scene's last events have got there
            return promise.Task;

            void GiveUpSeat()
            {
                lock (Gate)
                {
                    if (scenes.LastOrDefault() != scene || scene.Game != Game)
                    {
                        promise.Keep(() => true);
                        return;
                    }
                    Request(new Leave { Battle = scene.Ticket.Battle }, (_, failure) =>
                    {
                        if (failure is not null)
                        {
                            Undo(new Leave { Battle = scene.Ticket.Battle });
                        }
                        promise.Keep(() => true);
                    });
                }
            }
        }
    }

    /// <summary>Sends a Leave without waiting, and again after a break.</summary>
    public void Undo(Leave leave)
    {
        leaves.Add(leave);
        Request(leave, (_, _) =>
        {
            if (Failure is null)
            {
                leaves.Remove(leave);
            }
        });
    }

    /// <summary>The lobby's goodbye costs the player its seat, so it waits until the scenes' last events have got there.</summary>
    public void CloseAll()
    {
        IsDisposed = true;
        scenes.ForEach(scene => scene.Close());
        End(BattleSyncException.Closed());
        Task.WhenAll(ScenesFinished()).ContinueWith(_ => Locked(Close), CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
    }

    /// <summary>A request that a break has left unanswered may have been granted.</summary>
    private void UndoIfInterrupted(Numbered request, BattleSyncException? failure)
    {
        if (request is not Rejoin && failure is not null && failure == Failure)
        {
            Undo(new Leave { Earlier = request.Request });
        }
    }

    private void RepeatLeaves()
    {
        var unanswered = leaves.ToList();
        leaves.Clear();
        unanswered.ForEach(Undo);
    }

    private Task[] ScenesFinished()
    {
        lock (Gate)
        {
            return [.. scenes.Select(scene => scene.Finished)];
        }
    }
}
